package lean

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Lemma is a theorem that a proof may cite.
type Lemma struct {
	// Proof is a file that proves it, to be copied whole. A lemma with Terms needs none.
	Proof   []byte
	Theorem string
	// Statement is its statement file, from which it is declared. Without one, the proof must declare it, with sorry.
	Statement []byte
	// Terms are those of its proof or, if it is Open, of its statement.
	Terms []byte
	Open  bool
	// Alias is its name in a file that has another theorem of its own name.
	Alias string
}

// importedProof stands where a lemma's proof would. It is no written sorry, so it is neither a goal nor a hole.
const importedProof = "sorryAx _ false /- mcl imports its proof -/"

// WithLemmas writes r's proof, or its tactics, as a file that first declares
// the lemmas, leaving out what the statement declares already. The result
// proves nothing until the judge has accepted it. If the files cannot be
// joined, the error has [CodeBadSketch].
func (j *Judge) WithLemmas(ctx context.Context, r Request, lemmas []Lemma) ([]byte, error) {
	file, err := j.compose(ctx, r, false, lemmas)
	return file.source, err
}

// CheckWithLemmas is [Judge.Check] for a proof that cites lemmas. Their terms become part of the proof's, so
// every kernel checks them again, and the verdict takes nothing on trust. A proof that is right but for the
// lemmas that are open is undecided, with [object.ReasonOpenLemma].
func (j *Judge) CheckWithLemmas(ctx context.Context, r Request, lemmas []Lemma) (Verdict, error) {
	if len(lemmas) == 0 {
		return j.Check(ctx, r)
	}
	var lines []int
	if slices.ContainsFunc(lemmas, func(l Lemma) bool { return len(l.Statement)+len(l.Proof) > 0 }) {
		file, err := j.compose(ctx, r, false, lemmas)
		if err != nil {
			return Verdict{}, err
		} else if r.Tactics == "" {
			lines = file.written
		}
		r.Proof, r.Tactics = file.source, ""
	}
	r.Axioms = slices.Clone(r.Axioms)
	for i, lemma := range lemmas {
		if lemma.Open {
			r.Axioms = append(r.Axioms, object.Axiom{Name: assumption(i)})
		}
	}
	linking := *j
	linking.lemmas = lemmas
	v, err := linking.Check(ctx, r)
	v.SentLines, v.Diagnostics = lines, slices.DeleteFunc(v.Diagnostics, warnsOfSorry)
	isAssumed := func(a object.Axiom) bool { return strings.HasPrefix(a.Name, assumptionPrefix) }
	// The file may declare an axiom under the name of a lemma that it does not cite.
	forged := slices.IndexFunc(v.Axioms, func(a object.Axiom) bool {
		return isAssumed(a) && !slices.ContainsFunc(v.Lemmas, func(cited int) bool { return a.Name == assumption(cited) })
	})
	if slices.ContainsFunc(v.Axioms, isAssumed) {
		v.Outcome, v.Reason, v.Detail = object.Undecided, object.ReasonOpenLemma, "it rests on a lemma that is open"
		if forged >= 0 {
			v.Outcome, v.Reason = object.Rejected, object.ReasonForbiddenAxiom
			v.Detail = fmt.Sprintf("%s depends on the axiom %s, which the policy does not allow", v.Theorem, v.Axioms[forged].Name)
		}
		v.Axioms, v.Terms, v.Kernels, v.MeaningHash = nil, nil, nil, ""
	}
	return v, err
}

const assumptionPrefix = "_lemma.open_"

// assumption names the axiom that stands for an open lemma while the rest of a proof is checked.
func assumption(lemma int) string { return fmt.Sprint(assumptionPrefix, lemma) }

// link puts the judge's lemmas into the terms of v's proof. What it returns is as untrusted as what it was given.
func (j *Judge) link(ctx context.Context, r Request, v *Verdict, terms string) (string, error) {
	if len(j.lemmas) == 0 {
		return terms, nil
	}
	type stored struct {
		Terms   string `json:"terms"`
		Name    string `json:"name"`
		Assumed string `json:"assumed,omitempty"`
	}
	imports, err := importsOf([]byte(terms))
	if err != nil {
		return "", err
	}
	args := struct {
		termsArgs
		Imports []string `json:"imports"`
		Lemmas  []stored `json:"lemmas"`
	}{termsArgs{terms, v.Theorem}, append([]string{}, imports...), []stored{}}
	var places []int
	for i, lemma := range j.lemmas {
		offered := stored{Terms: string(lemma.Terms), Name: lemma.Theorem}
		if lemma.Open {
			offered.Assumed = assumption(i)
		}
		if offered.Terms != "" {
			args.Lemmas, places = append(args.Lemmas, offered), append(places, i)
		}
	}
	var linked struct {
		Terms string
		Cited []int
	}
	_, err = j.askChecker(ctx, r.Env, []byte(terms), r.Limits, "link", args, &linked)
	v.Lemmas = nil
	for offered, place := range places {
		if slices.Contains(linked.Cited, offered) {
			v.Lemmas = append(v.Lemmas, place)
		}
	}
	return linked.Terms, err
}

// declare adds lemmas to a file, after its copies of the commands that come before the statement's theorem.
func (j *Judge) declare(ctx context.Context, r Request, file *composed, own listing, lemmas []Lemma) error {
	statement := plainLines(r.Statement)
	sources, listings := make([][]byte, len(lemmas)), make([]listing, len(lemmas))
	at, err := own.endIn(file.source, statement)
	if err != nil {
		return err
	}
	headers := ""
	for i, lemma := range lemmas {
		if sources[i] = plainLines(lemma.Statement); len(sources[i]) == 0 {
			sources[i] = plainLines(lemma.Proof)
		}
		if len(sources[i]) == 0 {
			continue
		}
		if listings[i], err = j.listStatement(ctx, r.Env, sources[i], lemma.Theorem, r.Limits); err != nil {
			return err
		}
		for _, c := range listings[i].Commands[:len(listings[i].Commands)-1] {
			if c.Declares != "" {
				at = max(at, c.endIn(file.source, sources[i]))
			}
		}
		imports, _ := importsOf(lemma.Terms) // Terms that cannot be read are refused when they are linked.
		headers += headerOf(sources[i]) + headerFor(imports)
	}
	b := borrower{file: file.source, declared: map[string]bool{}}
	for _, c := range own.Commands[:len(own.Commands)-1] {
		b.declared[b.host.read(c, statement)] = true
	}
	b.target = b.host.read(own.Commands[len(own.Commands)-1], statement)
	for i, lemma := range lemmas {
		b.borrow(sources[i], listings[i], lemma)
	}
	file.insertAfter(at, b.text.String())
	file.addImports(headers)
	return nil
}

// endIn returns where another file has repeated all that comes before the theorem of source.
func (l listing) endIn(other, source []byte) (int, error) {
	at, before := headerEnd(other), l.Commands[:len(l.Commands)-1]
	if len(before) > 0 && bytes.HasPrefix(other, source[:l.Commands[len(before)].Start]) {
		return before[len(before)-1].Stop, nil
	}
	for _, c := range before {
		if end := c.endIn(other[at:], source); end >= 0 {
			at += end
		} else if c.Declares != "" && c.endIn(other, source) < 0 {
			return 0, object.Errorf(object.BadInput, CodeBadSketch, "lemmas go after the statement's definitions, and this file does not have its %s", c.Declares).
				WithRemedy("copy the statement's definitions exactly, or send tactics")
		}
	}
	return at, nil
}

// scopes follows the namespaces and sections that a file's commands leave open.
type scopes struct {
	open []scope
	// settings are the commands in force that end with their scope, such as open and variable.
	settings []string
}

type scope struct {
	name        string
	isNamespace bool
	// omitted is set if the command that opens it was not copied. settings is how many came before it.
	omitted  bool
	settings int
}

func (s *scopes) namespace() (prefix string) {
	for _, open := range s.open {
		if open.isNamespace {
			prefix += open.name + "."
		}
	}
	return prefix
}

// read follows a command. It returns what tells that from others: the full name that it
// declares, or else its text. For one that only opens, closes or sets up a scope, it returns "".
func (s *scopes) read(c listedCommand, source []byte) string {
	if name, isRooted := strings.CutPrefix(c.Declares, "_root_."); isRooted {
		return name
	} else if name != "" {
		return s.namespace() + name
	}
	text := c.identity(source)
	switch word, name, _ := strings.Cut(strings.TrimPrefix(text, "noncomputable "), " "); word {
	case "namespace", "section":
		s.open = append(s.open, scope{name: name, isNamespace: word == "namespace", settings: len(s.settings)})
	case "end":
		if last := len(s.open) - 1; last >= 0 {
			s.open, s.settings = s.open[:last], s.settings[:s.open[last].settings]
		}
	case "open", "variable", "universe", "set_option", "include", "omit", "local":
		s.settings = append(s.settings, text)
	default:
		return text
	}
	return ""
}

// A borrower writes the commands of lemmas' files that a proof lacks.
type borrower struct {
	file []byte
	text strings.Builder
	// host holds the scopes around the proof's theorem, whose name is target.
	host     scopes
	target   string
	declared map[string]bool
}

func (b *borrower) has(command string) bool {
	spaced := func(text string) string { return " " + strings.Join(strings.Fields(text), " ") + " " }
	return strings.Contains(spaced(string(b.file)+"\n"+b.text.String()), spaced(command))
}

// borrow writes a lemma in a section, so that its settings end with it.
func (b *borrower) borrow(source []byte, listed listing, lemma Lemma) {
	var own scopes
	var commands []string
	declares := false
	for i, c := range listed.Commands {
		before := own.open
		key, text := own.read(c, source), c.of(source)
		switch {
		case i == len(listed.Commands)-1 && len(lemma.Statement) > 0:
			text = b.theorem(c, source, key, lemma.Alias)
		case len(own.open) > len(before):
			opened := &own.open[len(before)]
			if opened.omitted = opened.isNamespace && strings.HasPrefix(b.host.namespace(), own.namespace()); opened.omitted {
				text = ""
			}
		case len(own.open) < len(before) && before[len(own.open)].omitted,
			key == "" && slices.Contains(b.host.settings, c.identity(source)),
			key != "" && (b.declared[key] || c.Declares != "" && c.endIn(b.file, source) >= 0):
			text = ""
		}
		if b.declared[key] = true; text != "" {
			commands, declares = append(commands, text), declares || key != ""
		}
	}
	for _, open := range slices.Backward(own.open) {
		if !open.omitted {
			commands = append(commands, strings.TrimSpace("end "+open.name))
		}
	}
	if declares {
		b.text.WriteString("\nsection\n" + strings.Join(commands, "\n") + "\nend\n")
	}
}

// theorem declares a lemma without its proof, unless the file does so already.
func (b *borrower) theorem(c listedCommand, source []byte, name, alias string) string {
	if c.Value == nil || c.Name == nil {
		return c.of(source)
	}
	head := span{c.Start, c.Value.Start}.of(source)
	if alias != "" && (name == b.target || b.declared[name] && !b.has(head)) {
		head = span{c.Start, c.Name.Start}.of(source) + alias + span{c.Name.Stop, c.Value.Start}.of(source)
	}
	if b.has(head) {
		return ""
	}
	return strings.TrimSpace(head) + " " + importedProof
}
