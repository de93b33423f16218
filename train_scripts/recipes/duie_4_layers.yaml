# One epoch of DuIE's subset on a third of BERT: a check of the whole path in minutes.
dataset_name: duie
model_name_or_path: google-bert/bert-base-chinese
encoder_layers: 4
num_train_epochs: 1
output_dir: runs/duie_4_layers
