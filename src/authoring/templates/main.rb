def read_ints
  gets.split.map(&:to_i)
end

# Solve the problem here.
