"""The report: the audit trail of a period, summed up in a message and in one HTML file.

period.py     the stretch of time that a report covers
lines.py      what the report says of one call
figures.py    the counts and sums over those lines
room.py       how much is left under each limit
changes.py    the changes of the policy
charts.py     the bars of the charts
writing.py    reads the trail and writes the file, from the templates
summary.py    the message that goes with the file
command.py    /report, and the worker that answers it
"""
