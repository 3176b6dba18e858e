"""What every layer shares: records, settings, texts and redaction."""
