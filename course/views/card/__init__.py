"""The card that every interactive view stands on."""
