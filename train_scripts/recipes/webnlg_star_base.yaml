# WebNLG with the last word of each entity. Every other setting is the default.
dataset_name: webnlg_star
model_name_or_path: FacebookAI/roberta-base
output_dir: runs/webnlg_star_base
