# CMeIE, Chinese medical text: a subset of 2,785 training texts. Every other setting is the default.
dataset_name: cmeie
model_name_or_path: google-bert/bert-base-chinese
output_dir: runs/cmeie
