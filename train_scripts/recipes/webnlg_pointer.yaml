# WebNLG with whole entities, and the head that tags starts and ends.
dataset_name: webnlg
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
head: pointer
num_train_epochs: 6
freeze_word_embeddings: false
output_dir: runs/webnlg_pointer
