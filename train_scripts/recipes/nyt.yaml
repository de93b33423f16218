# Not run. NYT's 56,000 training texts, for a GPU.
dataset_name: nyt
model_name_or_path: google-bert/bert-base-cased
num_train_epochs: 10
output_dir: runs/nyt
