"""The report: one offline page, made from the contents of result.json alone."""
