"""What compliance staff read and hand over, apart from the reports."""
