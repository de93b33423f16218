# CoNLL04. Every other setting is the default.
dataset_name: conll04
model_name_or_path: FacebookAI/roberta-base
output_dir: runs/conll04
