package check

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// TestScripts runs testdata/*.txt. testdata/README describes them.
func TestScripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		sections := strings.Split(readFile(t, file), "\n== ")
		for _, section := range sections[1:] {
			title, text, _ := strings.Cut(section, "\n")
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txt")+"/"+title, func(t *testing.T) {
				parseScript(t, sections[0]+"\n"+text).run(t, Limits{Steps: 1 << 18})
			})
		}
	}
}

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

type script struct {
	store   *term.Store
	library term.Library
	steps   []*scriptStep
}

type scriptStep struct {
	line string
	decl *term.Declaration
	// edits change the text of the recursors, which is generated.
	edits    [][3]string
	want     *Failure
	unfolded []string
}

func stream(all ...*term.Declaration) func() (*term.Declaration, error) {
	return func() (d *term.Declaration, err error) {
		if len(all) == 0 {
			return nil, io.EOF
		}
		d, all = all[0], all[1:]
		return d, nil
	}
}

func (s *script) declarations() (all []*term.Declaration) {
	for _, step := range s.steps {
		all = append(all, step.decl)
	}
	return all
}

func (s *script) run(t *testing.T, limits Limits) {
	t.Helper()
	results := map[*term.Declaration]Result{}
	options := Options{Jobs: 1, Limits: limits, Progress: func(r Result) { results[r.Declaration] = r }}
	if _, err := NewImports(s.store, s.library).Check(t.Context(), stream(s.declarations()...), options); err != nil || len(results) != len(s.steps) {
		t.Fatalf("%d results of %d: %v", len(results), len(s.steps), err)
	}
	for _, step := range s.steps {
		got, want := results[step.decl].Failure, step.want
		switch {
		case got == nil && want != nil:
			t.Errorf("wrongly accepted: %.300s", step.line)
		case got == nil:
			if names := spell(s.store, results[step.decl].Unfolded); !slices.Equal(names, step.unfolded) {
				t.Errorf("%.300s\nunfolded %v, want %v", step.line, names, step.unfolded)
			}
		case want == nil || got.Undecided != want.Undecided || !strings.Contains(got.Reason, want.Reason):
			t.Errorf("%.300s\n got %+v\nwant %+v", step.line, got, want)
		}
	}
}

func spell(s *term.Store, names []term.Name) (spelt []string) {
	for _, n := range names {
		spelt = append(spelt, s.NameString(n))
	}
	return spelt
}

var (
	useLine      = regexp.MustCompile(`(?m)^use (\S+)$`)
	continuation = regexp.MustCompile(`\n +`)
)

func parseScript(t testing.TB, text string) *script { return parseScriptIn(t, term.NewStore(), text) }

// RunScriptOn lets tests outside this package, which may import lean, check a script on top of a library.
func RunScriptOn(t *testing.T, store *term.Store, library term.Library, text string) {
	s := parseScriptIn(t, store, text)
	s.library = library
	s.run(t, Limits{Steps: 1 << 22})
}

func parseScriptIn(t testing.TB, store *term.Store, text string) *script {
	text = useLine.ReplaceAllStringFunc(text, func(line string) string { return readFile(t, "testdata/"+line[4:]+".use") })
	s := &script{store: store}
	lines := strings.Split(continuation.ReplaceAllString(text, " "), "\n")
	for i, line := range lines {
		if change, ok := strings.CutPrefix(line, "amend "); ok {
			old, replacement, _ := strings.Cut(change, " ==> ")
			at := slices.IndexFunc(lines[:i], func(l string) bool { return strings.Contains(l, old) })
			lines[at], lines[i] = strings.Replace(lines[at], old, replacement, 1), ""
		}
	}
	for _, line := range lines {
		if line != "" && !strings.HasPrefix(line, "--") {
			s.parseLine(t, line)
		}
	}
	return s
}

func (s *script) parseLine(t testing.TB, line string) {
	defer func() {
		if p := recover(); p != nil {
			t.Fatalf("%.300s: %v", line, p)
		}
	}()
	word, rest, _ := strings.Cut(line, " ")
	fresh := "example" + strconv.Itoa(len(s.steps))
	switch word {
	case "axiom", "def", "abbrev", "theorem", "opaque", "quot":
		s.steps = append(s.steps, &scriptStep{line: line, decl: s.parseConstant(word, rest)})
	case "example":
		s.parseLine(t, "def "+fresh+".{u v w} "+rest)
	case "equal", "unequal":
		bindings, rest := splitBindings(rest)
		typ, sides, _ := strings.Cut(strings.TrimPrefix(rest, ": "), " | ")
		left, right, _ := strings.Cut(sides, " == ")
		// The axiom shows that a refusal is not of the statement itself.
		for i, pair := range [][2]string{{left, right}, {right, left}} {
			all := append(slices.Clone(bindings), binding{"P", "(" + typ + ") -> Prop"}, binding{"given", "P (" + pair[0] + ")"})
			statement := forall(all, "P ("+pair[1]+")")
			s.parseLine(t, fmt.Sprintf("axiom %s.statement%d.{u v w} : %s", fresh, i, statement))
			s.parseLine(t, "example : "+statement+" := "+lambda(all, "given"))
			if word == "unequal" {
				s.parseLine(t, "refused is expected")
			}
		}
	case "inductive":
		s.steps = append(s.steps, &scriptStep{line: line, decl: s.parseBlock(line, nil)})
	default:
		s.alter(s.steps[len(s.steps)-1], word, rest)
	}
}

// alter follows a line about the declaration before it.
func (s *script) alter(step *scriptStep, word, rest string) {
	words, d := strings.Fields(rest), step.decl
	index := slices.IndexFunc(d.Constants, func(c term.Constant) bool { return len(words) > 0 && c.Name == s.store.Name(words[0]) })
	switch word {
	case "refused", "undecided":
		step.want = &Failure{Undecided: word == "undecided", Reason: rest}
	case "unfolds":
		step.unfolded = words
	case "type", "rule":
		old, replacement, _ := strings.Cut(rest, " ==> ")
		step.edits = append(step.edits, [3]string{word, old, replacement})
		step.decl = s.parseBlock(step.line, step.edits)
	case "drop":
		d.Constants = slices.Delete(d.Constants, index, index+1)
	case "copy":
		d.Constants = append(d.Constants, d.Constants[index])
		d.Constants[len(d.Constants)-1].Name = s.store.Name(words[1])
	case "rules":
		var rules []term.Rule
		for _, i := range words[1:] {
			rules = append(rules, d.Constants[index].Rules[number(i)])
		}
		d.Constants[index].Rules = rules
	case "claim":
		field := reflect.ValueOf(&d.Constants[index]).Elem()
		for name := range strings.SplitSeq(words[1], ".") {
			if field.Kind() == reflect.Slice {
				field = field.Index(int(number(name)))
			} else {
				field = field.FieldByName(name)
			}
		}
		switch field.Interface().(type) {
		case bool:
			field.SetBool(words[2] == "true")
		case term.Name:
			field.SetUint(uint64(s.store.Name(words[2])))
		case []term.Name:
			field.Set(reflect.ValueOf(s.names(words[2:]...)))
		case term.Expr:
			field.SetUint(uint64(parseTerm(s.store, strings.Join(words[2:], " "))))
		default:
			field.SetUint(uint64(number(words[2])))
		}
	default:
		panic("an unknown line")
	}
}

func (s *script) names(words ...string) (names []term.Name) {
	for _, w := range words {
		names = append(names, s.store.Name(w))
	}
	return names
}

var headerPattern = regexp.MustCompile(`^(\S+?)(?:\.\{(.*?)\})? (.*)$`)

// splitHeader takes apart "Name.{u v} (x : A) : rest".
func splitHeader(text string) (name string, universes []string, bindings []binding, rest string) {
	match := headerPattern.FindStringSubmatch(text)
	bindings, rest = splitBindings(match[3])
	return match[1], strings.Fields(match[2]), bindings, strings.TrimPrefix(rest, ": ")
}

func (s *script) parseConstant(word, text string) *term.Declaration {
	name, universes, bindings, rest := splitHeader(text)
	typ, value, hasValue := strings.Cut(rest, " := ")
	c := term.Constant{Name: s.store.Name(name), LevelParams: s.names(universes...), Type: parseTerm(s.store, forall(bindings, typ))}
	if hasValue {
		c.Value = parseTerm(s.store, lambda(bindings, value))
	}
	c.Kind = map[string]term.ConstantKind{
		"axiom": term.Axiom, "def": term.Definition, "abbrev": term.Definition, "theorem": term.Theorem, "opaque": term.Opaque, "quot": term.Quotient,
	}[word]
	c.Hint = map[string]term.Hint{"def": term.Regular(uint32(len(s.steps))), "abbrev": term.HintAbbrev}[word]
	c.Quot = map[string]term.QuotKind{"Quot.mk": term.QuotMk, "Quot.lift": term.QuotLift, "Quot.ind": term.QuotInd}[name]
	return &term.Declaration{Constants: []term.Constant{c}}
}

type writtenFamily struct {
	name, applied, sort, recursor string
	params, indices               []binding
	ctors                         []writtenCtor
	nested                        bool
}

type writtenCtor struct {
	name, head, result string
	fields             []binding
}

func atUniverses(name string, universes []string) string {
	if len(universes) == 0 {
		return name
	}
	return name + ".{" + strings.Join(universes, " ") + "}"
}

// parseBlock generates recursors from the text of a block, and judges nothing.
func (s *script) parseBlock(line string, edits [][3]string) *term.Declaration {
	line, small := strings.CutSuffix(line, " small")
	line, k := strings.CutSuffix(line, " K")
	var families []*writtenFamily
	var all, universes []string
	for part := range strings.SplitSeq(strings.TrimPrefix(line, "inductive "), " with ") {
		ctors := strings.Split(part, " | ")
		f, rest := &writtenFamily{}, ""
		if text, nested := strings.CutPrefix(ctors[0], "nested "); nested {
			f.applied, rest, _ = strings.Cut(text, " :: ")
			f.name, f.nested = tokenPattern.FindString(text), true
			f.recursor = fmt.Sprintf("%s.rec_%d", all[0], len(families)-len(all)+1)
		} else {
			f.name, universes, f.params, rest = splitHeader(ctors[0])
			f.applied, f.recursor, all = applied(atUniverses(f.name, universes), f.params...), f.name+".rec", append(all, f.name)
		}
		f.indices, f.sort = splitBindings(rest)
		for _, text := range ctors[1:] {
			name, _, fields, result := splitHeader(text)
			f.ctors = append(f.ctors, writtenCtor{f.name + "." + name, f.name + "." + name + f.applied[len(f.name):], result, fields})
		}
		families = append(families, f)
	}
	params, recUniverses, target := families[0].params, append([]string{"m"}, universes...), "Sort m"
	if small {
		recUniverses, target = universes, "Prop"
	}
	var motives, minors []binding
	for i, f := range families {
		motives = append(motives, binding{fmt.Sprint("motive", i), forall(f.withMajor(), target)})
	}
	// recursion calls visit for each recursive field of c.
	recursion := func(c writtenCtor, visit func(binders []binding, family int, operands string)) {
		for _, field := range c.fields {
			binders, result := splitBindings(field.typ)
			for i, f := range families {
				if indices, ok := strings.CutPrefix(result+" ", f.applied+" "); ok {
					visit(binders, i, indices+"("+applied(field.name, binders...)+")")
				}
			}
		}
	}
	var isRec, isReflexive bool
	for i, f := range families {
		for _, c := range f.ctors {
			bindings := slices.Clone(c.fields)
			recursion(c, func(binders []binding, family int, operands string) {
				isRec, isReflexive = true, isReflexive || len(binders) > 0
				bindings = append(bindings, binding{"ih", forall(binders, motives[family].name+" "+operands)})
			})
			result := fmt.Sprintf("%s%s (%s)", motives[i].name, strings.TrimPrefix(c.result, f.applied), applied(c.head, c.fields...))
			minors = append(minors, binding{fmt.Sprint("minor", len(minors)), forall(bindings, result)})
		}
	}
	common, used := slices.Concat(params, motives, minors), make([]bool, len(edits))
	edited := func(where, text string) term.Expr {
		for i, e := range edits {
			if at := strings.LastIndex(text, e[1]); e[0] == where && at >= 0 && !used[i] {
				text, used[i] = text[:at]+e[2]+text[at+len(e[1]):], true
			}
		}
		return parseTerm(s.store, text)
	}
	var constants []term.Constant
	add := func(c term.Constant, name string, universes []string, typ term.Expr) {
		c.Name, c.LevelParams, c.Type, c.NumParams = s.store.Name(name), s.names(universes...), typ, uint32(len(params))
		constants = append(constants, c)
	}
	minor := 0
	for i, f := range families {
		var ctors []string
		var rules []term.Rule
		for index, c := range f.ctors {
			body := applied(minors[minor].name, c.fields...)
			recursion(c, func(binders []binding, family int, operands string) {
				body += " (" + lambda(binders, applied(atUniverses(families[family].recursor, recUniverses), common...)+" "+operands) + ")"
			})
			rules = append(rules, term.Rule{Ctor: s.store.Name(c.name), NumFields: uint32(len(c.fields)), RHS: edited("rule", lambda(slices.Concat(common, c.fields), body))})
			ctors, minor = append(ctors, c.name), minor+1
			if !f.nested {
				add(term.Constant{Kind: term.Constructor, Induct: s.store.Name(f.name), Index: uint32(index), NumFields: uint32(len(c.fields))},
					c.name, universes, parseTerm(s.store, forall(slices.Concat(f.params, c.fields), c.result)))
			}
		}
		if !f.nested {
			add(term.Constant{
				Kind: term.Inductive, All: s.names(all...), Ctors: s.names(ctors...), NumIndices: uint32(len(f.indices)),
				NumNested: uint32(len(families) - len(all)), IsRec: isRec, IsReflexive: isReflexive,
			}, f.name, universes, parseTerm(s.store, forall(slices.Concat(f.params, f.indices), f.sort)))
		}
		add(term.Constant{
			Kind: term.Recursor, All: s.names(all...), NumIndices: uint32(len(f.indices)),
			NumMotives: uint32(len(motives)), NumMinors: uint32(len(minors)), K: k, Rules: rules,
		}, f.recursor, recUniverses, edited("type", forall(slices.Concat(common, f.withMajor()), applied(motives[i].name, f.withMajor()...))))
	}
	if slices.Contains(used, false) {
		panic("an edit changes nothing")
	}
	slices.SortStableFunc(constants, func(a, b term.Constant) int { return cmp.Compare(a.Kind, b.Kind) })
	return &term.Declaration{Constants: constants}
}

func (f *writtenFamily) withMajor() []binding {
	return append(slices.Clone(f.indices), binding{"major", applied(f.applied, f.indices...)})
}
