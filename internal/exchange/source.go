package exchange

import (
	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/middleware/problem"
)

// Source returns what a grounded field may be found in: all that the conversation
// says, but for the model's own turns and the failures of tools.
func Source(c chat.Conversation) ground.Material {
	source := ground.Material{Unsearchable: c.Remote}
	for _, turn := range append([]chat.Turn{c.System}, c.Turns...) {
		if turn.Role == chat.RoleModel {
			continue
		}
		source.Texts = append(source.Texts, turn.Texts...)
		source.Unsearchable = source.Unsearchable || turn.Opaque
		for _, result := range turn.Results {
			// A failure quotes the arguments that the model made up.
			_, isProblem := problem.Parse(result.Text)
			if !isProblem && !result.Failed {
				source.Texts = append(source.Texts, result.Text)
			}
		}
	}
	return source
}
