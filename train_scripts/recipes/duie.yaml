# DuIE 1.0, a subset of 7,500 training texts. Every other setting is the default.
dataset_name: duie
model_name_or_path: google-bert/bert-base-chinese
output_dir: runs/duie
