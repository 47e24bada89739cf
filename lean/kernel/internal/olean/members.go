package olean

import "iter"

// Modules yields each module of the closure by its path, after its imports.
func (c *Closure) Modules() iter.Seq2[string, *Module] {
	return func(yield func(string, *Module) bool) {
		for _, m := range c.members {
			if !yield(m.name, m.Module) {
				return
			}
		}
	}
}

// Owner returns the module that has a constant, and its path.
func (c *Closure) Owner(at Place) (string, *Module) {
	return c.members[at.module].name, c.members[at.module].Module
}

// Clashes reports whether two modules declare one name, as anything but a theorem. Lean cannot import both.
func (c *Closure) Clashes() bool { return c.clashes }

// TrustedFrontier returns the trusted ones among these modules and among the imports of the untrusted.
func (c *Closure) TrustedFrontier(modules []string) (frontier []string) {
	wanted := map[string]bool{}
	for _, module := range modules {
		wanted[module] = true
	}
	for _, m := range c.members {
		if !m.trusted {
			for _, imported := range m.Imports {
				wanted[imported] = true
			}
		}
	}
	for _, m := range c.members {
		if m.trusted && wanted[m.name] {
			frontier = append(frontier, m.name)
		}
	}
	return frontier
}
