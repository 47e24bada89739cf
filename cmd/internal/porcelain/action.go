// Package porcelain holds the registry of actions: everything that a person or
// an agent can ask of mcl. The CLI, the MCP tools, the schemas and the command
// reference are all generated from it, so there is one path for each action.
//
// Each family of actions is a package below this one that calls [Register]
// from init; package catalog imports them all.
package porcelain

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Access is what an action does with the store.
type Access int

// The kinds of access.
const (
	NoStore Access = iota
	Reads
	Writes
	// WritesIfItCan gets the store for reading alone if its disk is full or read-only.
	WritesIfItCan
)

// Needs says where an action can run.
type Needs struct {
	Store Access
	// Daemon starts the daemon and runs there. Lean work sets it, so that imports stay loaded.
	Daemon bool
	// Terminal runs the action in the user's own process, where their terminal
	// and keys are. If it needs the store, the daemon lets go of it meanwhile.
	Terminal bool
}

// The usual needs.
var (
	Reading     = Needs{Store: Reads}
	Writing     = Needs{Store: Writes}
	LeanReading = Needs{Store: Reads, Daemon: true}
	LeanWriting = Needs{Store: Writes, Daemon: true}
)

// A NeedsAdjuster is an input whose needs depend on its fields, as `fsck` needs no
// store when it is given a pack.
type NeedsAdjuster interface{ AdjustNeeds(*Needs) }

// An ArgumentPlacer is an input whose arguments depend on its flags. It returns one
// argument for each positional field, with "" for one that is left out.
type ArgumentPlacer interface {
	PlaceArguments(args []string, given func(flag string) bool) []string
}

// An Action is one thing that mcl can do.
type Action struct {
	// Name is the command's words, such as "claim propose".
	Name string
	// Summary is one short line that starts with a verb; Help adds paragraphs.
	Summary, Help string
	// Example holds one command line or more, each starting with "mcl".
	Example string
	// Aliases are other full names for the command.
	Aliases []string
	Needs   Needs
	// MCP is "tool.action" if agents may call it, and otherwise empty.
	MCP string
	// Hidden keeps a step that other actions call out of the CLI.
	Hidden bool
	// Attributed gives the write flags to an action that writes without holding the store itself.
	Attributed bool
	// DocumentedResult is a zero value of the result that the schemas describe, for an action that has several kinds.
	DocumentedResult any

	input, output reflect.Type
	run           func(context.Context, *Session, any) (any, error)
	print         func(*Printer, any)
	fields        func() []Field
}

var actions = map[string]*Action{}

// Register adds an action. In is a struct whose tags [Field] describes. Out is
// a struct, which may implement [Exiter]. With no print it is shown as an outline of its JSON.
func Register[In, Out any](action Action, run func(context.Context, *Session, In) (Out, error), print ...func(*Printer, Out)) Step[In, Out] {
	if actions[action.Name] != nil {
		panic("two actions are named " + action.Name)
	}
	action.input, action.output = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	if action.DocumentedResult != nil {
		action.output = reflect.TypeOf(action.DocumentedResult)
	}
	action.run = func(ctx context.Context, s *Session, in any) (any, error) { return run(ctx, s, *in.(*In)) }
	action.fields = sync.OnceValue(func() []Field { return fieldsOf(action.input, nil) })
	if len(print) > 0 {
		action.print = func(p *Printer, out any) { print[0](p, out.(Out)) }
	}
	actions[action.Name] = &action
	return Step[In, Out]{action.Name}
}

// Lookup returns the action of that name, or nil.
func Lookup(name string) *Action { return actions[name] }

// Actions lists every action by name.
func Actions() []*Action {
	return slices.SortedFunc(maps.Values(actions), func(a, b *Action) int { return strings.Compare(a.Name, b.Name) })
}

// NewInput returns a pointer to an empty input.
func (a *Action) NewInput() any { return reflect.New(a.input).Interface() }

// OutputType returns the type of the action's result.
func (a *Action) OutputType() reflect.Type { return a.output }

// Fields describes the action's input.
func (a *Action) Fields() []Field { return a.fields() }

// NeedsFor returns what the action needs for this input.
func (a *Action) NeedsFor(input any) Needs {
	needs := a.Needs
	if adjuster, ok := input.(NeedsAdjuster); ok {
		adjuster.AdjustNeeds(&needs)
	}
	return needs
}
