package cli

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mathclaim/mcl/cmd/internal/daemon"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
)

// namesAction lists the store's names, wherever the store is open.
const namesAction = "names"

type namesInput struct {
	Prefix string `json:"prefix" help:"what has been typed"`
}

type completions struct {
	Names []string `json:"names"`
}

func init() {
	porcelain.Register(porcelain.Action{Name: namesAction, Hidden: true, Needs: porcelain.Reading},
		func(_ context.Context, s *porcelain.Session, in namesInput) (out completions, err error) {
			const most = 200
			named, err := s.View.NamedWithPrefix(in.Prefix, most)
			for _, entity := range named {
				out.Names = append(out.Names, entity.Name)
			}
			return completions{slices.Compact(out.Names)}, err
		})
}

// completeArgument offers files for a path, words for an enum, and otherwise the store's names.
func (run *invocation) completeArgument(positional []*fieldValue) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(positional) == 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		switch value := positional[min(len(args), len(positional)-1)]; value.Type() {
		case "FILE", "PATH":
			return nil, cobra.ShellCompDirectiveDefault
		case "WORD":
			return value.field.Enum, cobra.ShellCompDirectiveNoFileComp
		}
		return run.namesStarting(command.Context(), typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// namesStarting offers nothing rather than an error or a wait.
func (run *invocation) namesStarting(ctx context.Context, typed string) []string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	input, err := json.Marshal(namesInput{Prefix: typed})
	if err != nil || run.settleDir() != nil {
		return nil
	}
	router := daemon.NewRouter()
	defer func() { _ = router.Close() }()
	caller := work.Caller{Dir: run.caller.Dir, Environ: os.Environ()}
	reply, err := router.Dispatch(ctx, porcelain.Request{Caller: caller, Display: porcelain.Display{JSON: true}, Action: namesAction, Input: input}, porcelain.Streams{})
	var found completions
	if err != nil || json.Unmarshal(reply.JSON, &found) != nil {
		return nil
	}
	return found.Names
}
