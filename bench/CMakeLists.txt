# The benchmark driver.
