"""From CSV files and workbooks to typed tables, and from the result of a query to text, a file or a chart."""
