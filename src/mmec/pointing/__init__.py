"""People, hands, the hold that makes a gesture, and its rays."""
