"""From CSV and XLSX files to typed tables, and from the result of a query to text, a file or a chart."""
