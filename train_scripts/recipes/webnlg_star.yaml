# WebNLG with the last word of each entity. Every other setting is the default.
dataset_name: webnlg_star
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
output_dir: runs/webnlg_star
