package lesson

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mathclaim/mcl/object"
)

// Fields are what a lesson's front matter and an agent's proposal have in
// common. They name other things by name; the store resolves them.
type Fields struct {
	Title  string `json:"title" yaml:"title" required:"true" help:"its title"`
	Target string `json:"target" yaml:"target" required:"true" help:"the claim or concept that it teaches"`

	Audience    List `json:"audience" yaml:"audience" required:"true" split:"true" help:"the tracks that it is written for"`
	Objectives  List `json:"objectives" yaml:"objectives" required:"true" flag:"objective" help:"what the learner can do afterwards"`
	Assumptions List `json:"assumptions" yaml:"assumptions" flag:"assumption" help:"what the learner brings, in words"`

	Hard         List `json:"hard_prerequisites" yaml:"hard_prerequisites" flag:"hard" help:"units, claims or concepts that must come first"`
	Soft         List `json:"soft_prerequisites" yaml:"soft_prerequisites" flag:"soft" help:"those that help"`
	Grounds      List `json:"grounds" yaml:"grounds" flag:"ground" help:"the claims, statements or sources that it rests on"`
	Declarations List `json:"declarations" yaml:"declarations" flag:"declaration" help:"Lean declarations that it speaks of"`

	Examples        List `json:"examples" yaml:"examples" flag:"example" help:"units or claims that are its examples"`
	Nonexamples     List `json:"nonexamples" yaml:"nonexamples" flag:"nonexample" help:"its nonexamples"`
	Counterexamples List `json:"counterexamples" yaml:"counterexamples" flag:"counterexample" help:"its counterexamples"`
	Misconceptions  List `json:"misconceptions" yaml:"misconceptions" flag:"misconception" help:"its misconceptions"`
	Exercises       List `json:"exercises" yaml:"exercises" flag:"exercise" help:"its exercises"`
	MasteryChecks   List `json:"mastery_checks" yaml:"mastery_checks" flag:"mastery-check" help:"its mastery checks"`
	Applications    List `json:"applications" yaml:"applications" flag:"application" help:"its applications"`
	Frontier        List `json:"frontier" yaml:"frontier" help:"the open claims or frontier notes that it leads to"`

	Crosswalks []Crosswalk `json:"crosswalks" yaml:"crosswalks" flag:"crosswalk" help:"an entry of an outside taxonomy, as 'TAXONOMY ID SOURCE LICENCE'"`
	Theorem    string      `json:"theorem" yaml:"theorem" help:"the exercise's theorem, if several end in sorry"`
	License    string      `json:"license" yaml:"license" help:"its SPDX licence (default: its target's)"`

	Training   object.TrainingStatus `json:"training" yaml:"training" only:"cli" help:"narrow its use in training"`
	Restricted bool                  `json:"restricted" yaml:"restricted" only:"cli" help:"keep it out of every export"`
}

// A Draft is a unit or a concept that is not yet in a store.
type Draft struct {
	Fields
	Name string
	// Type is empty for a concept.
	Type object.UnitType
	Text string
	// Exercise is a Lean statement.
	Exercise string
	// File is where it was read from, if anywhere.
	File string
	// Warning is set if that file's encoding was a guess.
	Warning string
}

// A Role is the names of the companions that serve a unit in one way.
type Role struct {
	Type  object.UnitType
	Names []string
}

// Companions lists them by role.
func (f Fields) Companions() []Role {
	return []Role{
		{object.UnitExample, f.Examples}, {object.UnitNonexample, f.Nonexamples},
		{object.UnitCounterexample, f.Counterexamples}, {object.UnitMisconception, f.Misconceptions},
		{object.UnitExercise, f.Exercises}, {object.UnitMasteryCheck, f.MasteryChecks},
		{object.UnitApplication, f.Applications}, {object.UnitFrontierNote, f.Frontier},
	}
}

// A List is a list of texts. In front matter, one text needs no brackets.
type List []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// A Crosswalk is an [object.Crosswalk] that must give its source and licence.
// It has no field for the entry's content.
type Crosswalk object.Crosswalk

// UnmarshalText reads "TAXONOMY ID SOURCE LICENCE".
func (c *Crosswalk) UnmarshalText(text []byte) error {
	words := strings.Fields(string(text))
	if len(words) < 4 {
		return incompleteCrosswalk()
	}
	*c = Crosswalk{words[0], words[1], words[2], strings.Join(words[3:], " ")}
	return nil
}

// MarshalJSON writes what UnmarshalText reads.
func (c Crosswalk) MarshalJSON() ([]byte, error) {
	return json.Marshal(strings.Join([]string{c.Taxonomy, c.ID, c.Source, c.License}, " "))
}

// UnmarshalYAML reads the text form, or a mapping of the four fields.
func (c *Crosswalk) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return c.UnmarshalText([]byte(node.Value))
	}
	if err := tidyKeys(node, []string{"taxonomy", "id", "source", "license"}); err != nil {
		return err
	}
	if err := node.Decode((*object.Crosswalk)(c)); err != nil {
		return err
	}
	if c.Taxonomy == "" || c.ID == "" || c.Source == "" || c.License == "" {
		return incompleteCrosswalk()
	}
	return nil
}

func incompleteCrosswalk() error {
	return object.Invalidf("a crosswalk needs its taxonomy, id, source and license").
		WithRemedy("write it like: MSC2020 11A41 https://msc2020.org CC-BY-NC-SA-4.0")
}
