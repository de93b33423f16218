# Two epochs of CMeIE's subset on a third of BERT: Chinese medical text in minutes.
dataset_name: cmeie
model_name_or_path: google-bert/bert-base-chinese
encoder_layers: 4
num_train_epochs: 2
output_dir: runs/cmeie_4_layers
