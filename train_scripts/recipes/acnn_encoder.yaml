# ACNN on a whole encoder.
dataset_name: semeval
model_name_or_path: FacebookAI/roberta-base
num_train_epochs: 2
output_dir: runs/acnn_encoder
