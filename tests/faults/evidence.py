"""A record sorted for the checker, and the exceptions that the design makes to its promises."""

from collections import Counter

from tests.faults.record import ANSWER, LEASE_SECS, MODEL_TRIES, grouped

POISON_DEATHS = 3
IN_TRANSIT_SECS = 1


class Evidence:
    def __init__(self, record):
        self.record = record
        self.messages = list(record.messages.values())
        self.conversations = grouped(self.messages, lambda message: message.conversation)
        self._numbered = {call.number: call for call in record.calls}
        standing = [call for call in record.calls if not self._died_with_a_master(call)]
        self._calls = grouped(standing, lambda call: call.text)
        self._charges = grouped(record.charges, lambda charge: charge.text)
        self._sends = grouped(record.sends, lambda send: send.chat)
        self.allowed = Counter({"model calls lost with a master": len(record.calls) - len(standing)})

    def _died_with_a_master(self, call):
        """Its answer went unused, and its turn ran on writes that no replica of Redis got."""
        cut_off = any(
            fault.began <= call.began <= fault.loses_writes_until + IN_TRANSIT_SECS
            for fault in self.record.faults
            if fault.loses_writes_until
        )
        if not cut_off or call.spoiled:
            return False
        used = [f"{call.text} answered by call {call.number}" in self.record.messages[call.text].answers]
        used += [charge.call == call.number for charge in self.record.charges]
        used += [other.charge[0] == call.number for other in self.record.calls if other.charge]
        return not any(used)

    def calls(self, message):
        return self._calls.get(message.text, [])

    def charges(self, message):
        return self._charges.get(message.text, [])

    def sends(self, conversation):
        return self._sends.get(conversation.session, [])

    def bubbles(self, conversation):
        """The chat from top to bottom: for each of the bot's messages, its send and then its edits."""
        return list(grouped(self.sends(conversation), lambda send: send.message_id).values())

    def call_behind(self, answer):
        match = ANSWER.fullmatch(answer)
        return match and self._numbered.get(int(match["call"]))

    def strikes(self, work, redone_at=float("inf")):
        """The faults that can have unseated the replica between a call or send and its next write.

        A lease is the most that this gap can last, or that a replica can take to see that it has lost.
        """
        return [
            fault
            for fault in self.record.faults
            if work.node in fault.unseats
            and fault.began <= min(work.ended + LEASE_SECS, redone_at)
            and work.began <= fault.ended + LEASE_SECS
        ]

    def is_doubtful(self, send, resent_at=float("inf")):
        """Whether Laneway cannot know that this send arrived."""
        return send.dropped or bool(self.strikes(send, resent_at))

    def failures_earned(self, message):
        """The codes with which the faults entitle this message to fail."""
        calls = self.calls(message)
        codes = set()
        if sum(call.spoiled for call in calls) >= MODEL_TRIES:
            codes.add("provider_error")
        if len({fault.began for call in calls for fault in self.strikes(call)}) >= POISON_DEATHS:
            codes.add("poison_message")
        return codes

    def may_have_run_again(self, message):
        """A copy of a failed message puts it at the end of the queue. Telegram's copies do not."""
        by_api = message.conversation.transport != "telegram"
        return by_api and message.copies > 1 and bool(self.failures_earned(message))
