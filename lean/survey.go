package lean

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A Place is where a declaration is. Line is 0 if that is not known.
type Place struct {
	Name   string `json:"name"`
	Module string `json:"module,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// A Declaration is a constant of a built module, as [Judge.Survey] found it.
type Declaration struct {
	Place
	Kind string `json:"kind"`
	// Fingerprint changes when the declaration does, or anything that it reaches in the user's own project.
	Fingerprint string `json:"fingerprint"`
	// Order is larger than that of any declaration that this one uses.
	Order int `json:"order"`

	// loaded is the terms that import the modules among which it was found.
	loaded []byte
}

// A Survey tells where some declarations are and what they use.
type Survey struct {
	// Found holds the declarations of each name. Modules that do not import each other may share a name.
	Found map[string][]Declaration
	// Uses holds the direct uses of all that these reach in the user's own project.
	// It leaves out the constants of libraries, but for those that were asked for.
	Uses map[string][]string
}

// importing returns terms that declare nothing and import these modules.
func importing(modules []string) []byte {
	list, _ := json.Marshal(append([]string{}, modules...)) // Strings always encode.
	return []byte(`{"meta":{"format":{"version":"3.1.0"},"imports":` + string(list) + "}}\n")
}

// together calls visit with sets of modules that can be loaded at once, and
// with those of them that are then read faithfully. Most projects are one set.
func (j *Judge) together(ctx context.Context, env Environment, modules []string, limits Limits, visit func(loaded []byte, read []string) error) error {
	loaded := importing(modules)
	args := struct {
		Modules []string `json:"modules"`
	}{append([]string{}, modules...)}
	var shadowed []bool
	_, err := j.askChecker(ctx, env, loaded, limits, "clashes", args, &shadowed)
	if r := (*refusal)(nil); err != nil && (len(modules) < 2 || !errors.As(err, &r) || r.Reason == object.ReasonResourceLimit) {
		return err
	}
	var read, rest []string
	for i, module := range modules {
		if i < len(shadowed) && !shadowed[i] {
			read = append(read, module)
		} else {
			rest = append(rest, module)
		}
	}
	switch {
	case len(read) > 0 || len(modules) == 0:
		if err := visit(loaded, read); err != nil || len(rest) == 0 {
			return err
		}
		return j.together(ctx, env, rest, limits, visit)
	case len(modules) == 1:
		return nil // It declares a name of the toolchain again, so nothing in it can count.
	}
	for half := range slices.Chunk(modules, (len(modules)+1)/2) {
		if err := j.together(ctx, env, half, limits, visit); err != nil {
			return err
		}
	}
	return nil
}

// Survey looks names up in some built modules and in all that they import. It runs none of their code.
func (j *Judge) Survey(ctx context.Context, env Environment, modules, names []string, limits Limits) (Survey, error) {
	s := Survey{Found: map[string][]Declaration{}, Uses: map[string][]string{}}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	args := struct {
		Libraries []string `json:"libraries"`
		Names     []string `json:"names"`
	}{env.roots(isOwn), append([]string{}, names...)}
	err := j.together(ctx, env, modules, limits, func(loaded []byte, _ []string) error {
		var result struct {
			Found [][]Declaration     `json:"found"`
			Uses  map[string][]string `json:"uses"`
		}
		if _, err := j.askChecker(ctx, env, loaded, limits, "survey", args, &result); err != nil {
			return err
		}
		for i, found := range result.Found[:min(len(result.Found), len(names))] {
			for _, d := range found {
				if d.loaded = loaded; !slices.ContainsFunc(s.Found[names[i]], func(seen Declaration) bool { return seen.Place == d.Place }) {
					s.Found[names[i]] = append(s.Found[names[i]], d)
				}
			}
		}
		for name, uses := range result.Uses {
			s.Uses[name] = slices.Compact(slices.Sorted(slices.Values(append(uses, s.Uses[name]...))))
		}
		return nil
	})
	return s, libraryError(err, "the built modules could not be read")
}
