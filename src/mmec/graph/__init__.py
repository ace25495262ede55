"""One description of the graph, for both the launch file and `mmec run`."""
