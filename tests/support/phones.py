"""An authenticator app."""

import pyotp


class Phone:
    """It enrols its user, and keeps the casino's time."""

    def __init__(self, casino, user):
        self.clock, self.secret = casino.clock, pyotp.random_base32()
        self.recovery = casino.floor.staff.enrol(user, self.secret, self.code(-30))

    def code(self, seconds_off=0):
        return pyotp.TOTP(self.secret).at(self.clock() // 1000 + seconds_off)

    def next(self):
        self.clock.advance(30)
        return self.code()
