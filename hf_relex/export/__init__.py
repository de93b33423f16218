"""Writing a trained tagger as ONNX graphs."""
