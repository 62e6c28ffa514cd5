"""The recommender agent and its learners. The simulator and the server both run this code."""
