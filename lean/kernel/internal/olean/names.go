package olean

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// Names returns the name of every constant of the closure, module by module. A
// theorem that several modules prove is there several times.
func (l *Library) Names() (names []term.Name, err error) {
	for module, m := range l.closure.members {
		for constant := range m.hashes {
			name, err := l.Name(Place{int32(module), int32(constant)})
			if err != nil {
				return nil, err
			}
			names = append(names, name)
		}
	}
	return names, nil
}
