"""The `hf-relex` command: one module per subcommand, which only parses and prints."""
