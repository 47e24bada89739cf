package acceptance

import (
	"bufio"
	"encoding/json"
	"io"
	"os/exec"
	"slices"
)

// An agent is an MCP client of `mcl serve`, over stdio. It shares no code with the server.
type agent struct {
	sh       shell
	server   *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	sent     int
}

// fields are a tool call's arguments, which differ for every action.
type fields map[string]any

func (sh shell) agent(name string) *agent {
	a := &agent{sh: sh, server: sh.command("serve", "--as", name, "--provider", "none", "--model", "script")}
	output, err := a.server.StdoutPipe()
	must(err)
	a.requests, err = a.server.StdinPipe()
	must(err)
	must(a.server.Start())
	a.answers = bufio.NewReader(output)
	a.send("initialize", fields{"protocolVersion": "2025-06-18", "capabilities": fields{}, "clientInfo": fields{"name": name, "version": "1"}})
	a.receive()
	must(json.NewEncoder(a.requests).Encode(fields{"jsonrpc": "2.0", "method": "notifications/initialized"}))
	return a
}

func (a *agent) close() {
	_ = a.requests.Close()
	_ = a.server.Wait()
}

func (a *agent) send(method string, params fields) {
	a.sent++
	must(json.NewEncoder(a.requests).Encode(fields{"jsonrpc": "2.0", "id": a.sent, "method": method, "params": params}))
}

// receive returns the result of the last request, and passes over notifications.
func (a *agent) receive() json.RawMessage {
	for {
		line, err := a.answers.ReadBytes('\n')
		must(err)
		var message struct {
			ID            int
			Result, Error json.RawMessage
		}
		must(json.Unmarshal(line, &message))
		if message.Error != nil {
			failf("the MCP server refused a message: %s", clip(string(message.Error)))
		}
		if message.ID == a.sent {
			return message.Result
		}
	}
}

// begin sends a tool call, and returns the function that waits for its answer.
// The answer's exit is 1 for an error result.
func (a *agent) begin(tool, action string, arguments fields) func() reply {
	arguments["action"] = action
	a.send("tools/call", fields{"name": tool, "arguments": arguments})
	return func() reply {
		var result struct {
			IsError bool
			Content []struct{ Text string }
		}
		if must(json.Unmarshal(a.receive(), &result)); len(result.Content) == 0 {
			failf("%s.%s gave no content", tool, action)
		}
		answer := reply{sh: a.sh, line: "MCP " + tool + "." + action, stdout: result.Content[0].Text}
		if result.IsError {
			answer.exit = 1
		}
		return answer
	}
}

// call makes a call that must succeed. A slow one becomes a job, which it waits for.
func (a *agent) call(tool, action string, arguments fields) reply {
	answer := a.begin(tool, action, arguments)()
	for line := answer.line; answer.exit == 0; answer.line = line {
		var job struct {
			Job, Type, State string
			Result           json.RawMessage
		}
		if json.Unmarshal([]byte(answer.stdout), &job) != nil || job.Job == "" || job.Type == "" {
			return answer
		}
		if job.Result != nil {
			answer.stdout = string(job.Result)
			return answer
		}
		if !slices.Contains([]string{"queued", "leased", "running"}, job.State) {
			break
		}
		answer = a.begin("system", "job", fields{"job": job.Job})()
	}
	failf("%s failed: %s", answer.line, clip(answer.stdout))
	return answer
}

// refused makes a call that must fail.
func (a *agent) refused(tool, action string, arguments fields) reply {
	answer := a.begin(tool, action, arguments)()
	if answer.exit == 0 {
		failf("%s was not refused: %s", answer.line, clip(answer.stdout))
	}
	answer.observe("refused")
	return answer
}
