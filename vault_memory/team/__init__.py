"""What a team needs of one server: agents and their keys, the audit, webhooks, branches and backups."""
