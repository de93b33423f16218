"""One trainer, and what each model family supplies to it."""
