"""How each method's result is presented: one module a method, named by `Result.method`."""
