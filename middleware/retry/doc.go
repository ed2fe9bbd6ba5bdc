// Package retry is the loop that checks a model's output, says what failed and
// asks again. It knows no client: [Do] and [Value] take a function that makes
// one attempt, and every wrapper in redraft is such a function.
//
// Each call leaves a [Report]. [NewRun] gives the calls of one task a shared
// budget and memory, and an [Observer] sees what they all do. The options here
// also suit the wrappers of package middleware and of its adapters.
//
// # Feedback
//
// It opens with "Your previous output failed the following criteria:". Each point
// says where, what was expected, what came, and the allowed values. Received text
// is clipped and quoted, and three or more failures of one kind fold into one
// point. A point about an optional field offers to leave it out, and a made-up
// value is not quoted back. The same failures give the same bytes.
//
// A provider's error and a broken check use no retry: they end the call and keep
// their cause. So does the *RejectedError of a wrapper inside the attempt.
//
// # How the answer to a mend is read
//
//   - An object keyed by the places' JSON Pointers, or the same by name or nested,
//     is a mend. Only those places change, and one that is not mentioned stays.
//   - null removes an optional property whose value the source lacks, and never a list item.
//   - A whole value is checked as it stands. That is one with a place for all that passed.
//   - An answer that could be either is a mend.
//   - A list of only the failed items mends them. They are known by what they hold.
//   - A part that contradicts what was kept, such as another SKU beside the quantity, changes nothing.
//   - After an answer that is cut off, unreadable or several values, the same places are asked for again.
//
// The whole output is asked for when nothing was read, when a failure has no place,
// when over half of the values failed, when there are 100 places or more, when a
// check reordered a list before it failed an item, and when another checked wrapper
// ran inside the attempt. With no schema, only an output that is plain JSON is
// mended. A plain error from a nested type's Validate is about that whole part.
// One from the root's, or from a rule, has no place.
package retry
