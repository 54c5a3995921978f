"""Methods, attributes, properties and enum members."""
