"""The `erstwhile` command. Its only public Python name is `erstwhile_codemods.codemod.MigrateCommand`."""
