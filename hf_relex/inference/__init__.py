"""Running a trained model over files, and scoring it."""
