from vault_memory.cli import main

main()
