package cli

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mathclaim/mcl/cmd/internal/daemon"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/plumbing"
	"github.com/mathclaim/mcl/cmd/internal/work"
)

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
	input, err := json.Marshal(plumbing.NamesInput{Prefix: typed})
	if err != nil || run.settleDir() != nil {
		return nil
	}
	router := daemon.NewRouter()
	defer func() { _ = router.Close() }()
	caller := work.Caller{Dir: run.caller.Dir, Environ: os.Environ()}
	reply, err := router.Dispatch(ctx, porcelain.Request{Caller: caller, Display: porcelain.Display{JSON: true}, Action: plumbing.NamesAction, Input: input}, porcelain.Streams{})
	var found plumbing.Names
	if err != nil || json.Unmarshal(reply.JSON, &found) != nil {
		return nil
	}
	return found.Names
}
