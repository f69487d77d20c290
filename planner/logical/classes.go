package logical

// Classes groups things that are known to be equal, such as columns by their id.
// In the zero value each is alone in its class.
type Classes[T ~int | ~int32] struct{ parents []T }

// Find returns the lowest member of x's class, which stands for the class.
func (c *Classes[T]) Find(x T) T {
	for int(x) < len(c.parents) && c.parents[x] != x {
		c.parents[x] = c.parents[c.parents[x]]
		x = c.parents[x]
	}
	return x
}

// Union merges the classes of a and b.
func (c *Classes[T]) Union(a, b T) {
	for len(c.parents) <= int(max(a, b)) {
		c.parents = append(c.parents, T(len(c.parents)))
	}
	a, b = c.Find(a), c.Find(b)
	c.parents[max(a, b)] = min(a, b)
}

// Same reports whether a and b are in one class.
func (c *Classes[T]) Same(a, b T) bool { return c.Find(a) == c.Find(b) }
