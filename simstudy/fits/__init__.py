"""What methods give: the kind of each result, and a method's results over many replicates."""
