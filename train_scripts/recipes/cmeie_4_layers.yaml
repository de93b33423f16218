# CMeIE's subset, Chinese medical text, on a third of BERT. Every other setting is the default.
dataset_name: cmeie
model_name_or_path: google-bert/bert-base-chinese
encoder_layers: 4
output_dir: runs/cmeie_4_layers
