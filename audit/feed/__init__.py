"""The feed of movements, which tells a wallet what to take and to pay."""
