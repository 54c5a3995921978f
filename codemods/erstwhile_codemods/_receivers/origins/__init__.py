"""Follows a receiver back to where its value comes from: to give ty hints, and to audit its answer."""
