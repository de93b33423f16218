# WebNLG with whole entities. Every other setting is the default.
dataset_name: webnlg
model_name_or_path: FacebookAI/roberta-base
output_dir: runs/webnlg_base
