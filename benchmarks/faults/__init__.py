"""Kills, crowds and starves the installed command, and checks what it leaves. It needs Linux."""
