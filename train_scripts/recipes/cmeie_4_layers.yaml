# Three epochs of CMeIE's subset on a third of BERT: Chinese medical text in a quarter of an hour.
dataset_name: cmeie
model_name_or_path: google-bert/bert-base-chinese
encoder_layers: 4
num_train_epochs: 3
output_dir: runs/cmeie_4_layers
