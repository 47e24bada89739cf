package check

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// knownNames are all the names that mean something to the kernel. None is
// believed for its name: each use first checks what is declared under it, or
// only chooses among steps that are all sound.
type knownNames struct {
	nat, zero, succ, pred, true, false     term.Name
	string, ofList, char, ofNat, nil, cons term.Name
	divLoop, modLoop, fixLoop              term.Name
	eq, eagerReduce, nested                term.Name
	quot                                   [4]term.Name // by term.QuotKind
	operations                             [operations]term.Name
	annotations                            map[term.Name]uint16 // with their arities
	one                                    term.Level
}

func internNames(s *term.Store) knownNames {
	n := s.Name
	names := knownNames{
		nat: n("Nat"), zero: n("Nat.zero"), succ: n("Nat.succ"), pred: n("Nat.pred"), true: n("Bool.true"), false: n("Bool.false"),
		string: n("String"), ofList: n("String.ofList"), char: n("Char"), ofNat: n("Char.ofNat"), nil: n("List.nil"), cons: n("List.cons"),
		divLoop: n("Nat.div.go"), modLoop: n("Nat.modCore.go"), fixLoop: n("WellFounded.Nat.fix.go"),
		eq: n("Eq"), eagerReduce: n("eagerReduce"), nested: n("_nested"),
		quot:        [...]term.Name{n("Quot"), n("Quot.mk"), n("Quot.lift"), n("Quot.ind")},
		annotations: map[term.Name]uint16{n("optParam"): 2, n("autoParam"): 2, n("outParam"): 1, n("semiOutParam"): 1},
		one:         s.Succ(term.Zero),
	}
	for op := opAdd; op < operations; op++ {
		names.operations[op] = n(operationNames[op])
	}
	return names
}
