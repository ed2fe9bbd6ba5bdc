package validatetags_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redraft-go/redraft/adapters/validatetags"
	"github.com/redraft-go/redraft/schema"
)

// docs:begin user
type User struct {
	Email string   `json:"email" validate:"required,email"`
	Roles []string `json:"roles" validate:"min=1,dive,oneof=admin guest"`
}

var userSchema = schema.MustFor[User](validatetags.Option(nil)) // or the app's own *validator.Validate

// docs:end

func ExampleOption() {
	fmt.Println(userSchema.Instruction())
	verdict, err := userSchema.Validate(context.Background(), `{"email": "ann", "roles": ["guest", "root"]}`)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range verdict.Failures {
		fmt.Printf("%s %s %q %v\n", f.Path, f.Criterion, f.Expected, f.Allowed)
	}
	// Output:
	// Reply with only a JSON object of this shape, with no other keys:
	// {"email": string (an email address, as name@domain), "roles": (at least 1 item; each: one of "admin", "guest") [string, ...] | null}
	// /email email "an email address, as name@domain" []
	// /roles/1 oneof "" [admin guest]
}
