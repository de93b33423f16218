# Not run. All 173,000 training texts of DuIE, for a GPU. Its test file has no labels, so only validation is scored.
dataset_name: duie
model_name_or_path: google-bert/bert-base-chinese
num_train_epochs: 5
per_device_train_batch_size: 32
do_predict: false
output_dir: runs/duie_full
