# WebNLG with whole entities. Most of its 216 predicates are rare, and need more epochs than the default.
dataset_name: webnlg
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
num_train_epochs: 12
freeze_word_embeddings: false
output_dir: runs/webnlg
