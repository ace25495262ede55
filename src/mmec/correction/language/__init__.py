"""The closed classes of English that stand round the models: what no training should decide."""
